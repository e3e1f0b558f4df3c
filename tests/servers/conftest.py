import os

for name in [name for name in os.environ if name.startswith("AWS_") or name.endswith("_proxy")]:
    del os.environ[name]
