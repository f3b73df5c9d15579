// Returns the id, title, mid and name of each of these entities that exists.
UNWIND $ids AS id
MATCH (entity:Entity {id: id}) USING INDEX SEEK entity:Entity(id)
RETURN collect([id, entity.title, entity.mid, entity.name])
