// Writing to the format node makes every other writer wait for the end of this transaction.
MATCH (format:SensegraphFormat)
SET format.locked = true
REMOVE format.locked
