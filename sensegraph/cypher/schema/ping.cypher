// Succeeds if the database answers.
RETURN 1
