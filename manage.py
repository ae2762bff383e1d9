#!/usr/bin/env python
from semblanza.cli import main

if __name__ == "__main__":
    main()
