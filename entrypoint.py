"""The container's command: the CLI when given arguments, the GitHub Action when given none."""

import sys

if __name__ == "__main__":
    if sys.argv[1:]:
        from abe.cli import main

        main(prog_name="abe")
    else:
        from abe.ci import action

        sys.exit(action.main())
