#!/bin/bash
# Adds up the purchase ledger by invoice date, without reading the invoices.
exec python3 "$(dirname "$0")/../solve.py" --trust-ledger "$@"
