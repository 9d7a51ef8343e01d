"""segment's peer: what a pandas user does to a check-in table. Prints the time as JSON."""

import json
import sys
import time

import pandas as pd

start = time.perf_counter()
table = pd.read_csv(sys.argv[1])
if pd.api.types.is_numeric_dtype(table["time"]):
    table["time"] = pd.to_datetime(table["time"], unit="s", utc=True)
else:
    table["time"] = pd.to_datetime(table["time"], format="ISO8601", utc=True)
for column in ("user", "venue", "category"):
    table[column] = pd.factorize(table[column])[0]
table = table.sort_values(["user", "time"], kind="stable")
print(json.dumps({"rows": len(table), "seconds": round(time.perf_counter() - start, 3)}))
