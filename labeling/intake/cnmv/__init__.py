"""Reads directors' profiles from the CNMV's Annual Corporate Governance Reports."""
