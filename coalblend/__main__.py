from coalblend.cli import main

main()
