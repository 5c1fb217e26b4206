"""`explain`: a checked certificate, written out as a proof."""
