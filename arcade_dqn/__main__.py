from arcade_dqn.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
