"""The dashboard at `/evaluation`: saved runs, the cut and spot checks."""
