echo "The file has four sessions. Which workshop is yours, and on which date?"
