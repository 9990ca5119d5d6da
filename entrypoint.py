"""The container's command: the CLI when given arguments, the GitHub Action when given none."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    # A job's variables are passed in, but the folders that they name are not.
    for name in ("TMPDIR", "TMP", "TEMP", "SSL_CERT_FILE", "SSL_CERT_DIR"):
        if not Path(os.environ.get(name, ".")).exists():
            del os.environ[name]
    if sys.argv[1:]:
        from abe.cli import main

        main(prog_name="abe")
    else:
        from abe.ci import action

        sys.exit(action.main())
