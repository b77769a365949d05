"""Answers the benchmark's question with pandas, and prints its time without the import, and its peak memory."""

import json
import resource
import sys
import time

import pandas

path = sys.argv[1]
started = time.perf_counter()
read = pandas.read_csv if path.endswith(".csv") else pandas.read_excel
sales = read(path, parse_dates=["date"])
quarter = sales[(sales["date"] >= "2026-10-01") & (sales["date"] < "2027-01-01")]
totals = quarter.groupby("region")["revenue"].sum()
ms = (time.perf_counter() - started) * 1000

rows = [[region, round(total, 2)] for region, total in totals.items()]
print(json.dumps({"ms": ms, "rows": rows, "peakMib": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}))
