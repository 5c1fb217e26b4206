"""Problems, array back ends, and runs held against a certificate. No z3 and no SDP solver."""
