RETURN EXISTS { (:Document:Article) }
