# The largest session, with no question asked.
bash /solution/solve.sh
