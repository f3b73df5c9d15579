from sensegraph.cli import main

main()
