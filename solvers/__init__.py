"""Holds problems, array back ends and runs against a certificate. This layer needs no z3 and no SDP solver."""
