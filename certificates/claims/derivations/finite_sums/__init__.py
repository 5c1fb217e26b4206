"""Derives the rates of SVRG, VR-AGDA and Katyusha."""
