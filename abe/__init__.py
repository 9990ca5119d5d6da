"""ABE explores a web app, repeats the steps on a bad network and reports what the person was left with.

The public Python API is `abe.__version__` and `abe.cli.main`. Every other module is private.
"""

__version__ = "0.1.0"
