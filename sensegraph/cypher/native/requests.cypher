MATCH (request:SensegraphVectors)
RETURN request.property AS property, request.space, request.source, request.address, request.selection, request.run
ORDER BY property
