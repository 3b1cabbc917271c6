from code_context.cli.main import main

main()
