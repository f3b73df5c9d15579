// Notes kinds of data as changed, on the running job and on every run that is live or can become so.
MATCH (reader:Run|SensegraphJob)
WHERE reader:SensegraphJob OR reader.status IN ['storing', 'publishing', 'live', 'previous']
SET reader.changed = [kind IN coalesce(reader.changed, []) WHERE NOT kind IN $kinds] + $kinds
