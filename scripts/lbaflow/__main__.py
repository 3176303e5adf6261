from lbaflow.cli.main import main

main()
