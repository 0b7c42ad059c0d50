echo "That is already done."
