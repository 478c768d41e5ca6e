"""`python -m checker` is `neuronlings`, for an editor that knows only the interpreter's path."""

from checker.launch import main

main()
