from semblanza.cli import main

main()
