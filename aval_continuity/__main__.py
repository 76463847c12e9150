from aval_continuity.cli.main import run

if __name__ == "__main__":
    run()
