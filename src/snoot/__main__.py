from snoot.cli.main import main

main()
