bash /solution/turn1.sh
