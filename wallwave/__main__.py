"""`python -m wallwave`"""

from wallwave.cli import main

if __name__ == "__main__":
    main()
