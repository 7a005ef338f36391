"""`python -m nmt`, which is the form that torchrun takes."""

from nmt.cli.main import main

if __name__ == "__main__":
    main()
