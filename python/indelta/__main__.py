from indelta.cli import main

main()
