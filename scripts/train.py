#!/usr/bin/env python3
"""`w2v train` as a script: python scripts/train.py CORPUS... -o MODEL"""

import sys

from w2v.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
