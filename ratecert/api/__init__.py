"""Defines one public function in each file or folder."""
