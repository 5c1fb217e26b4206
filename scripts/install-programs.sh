#!/usr/bin/env bash
# Installs from Debian's packages any program that the whole test suite needs and the PATH lacks.
set -euo pipefail

missing=()
for pair in cc:gcc c++:g++ git:git chromium:chromium pdflatex:texlive-latex-base; do
    command -v "${pair%:*}" > /dev/null || missing+=("${pair#*:}")
done
if [ ${#missing[@]} -eq 0 ]; then
    exit 0
fi
if ! command -v apt-get > /dev/null; then
    echo "Install what these Debian packages hold, and try again: ${missing[*]}" >&2
    exit 1
fi
apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes)
if [ "$(id -u)" -ne 0 ]; then
    apt=(sudo "${apt[@]}")
fi
"${apt[@]}" update
"${apt[@]}" install --no-install-recommends "${missing[@]}"
