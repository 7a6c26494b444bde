from vpematch.cli.main import run

run()
