from abe.cli import main

main()
