UNWIND $redirects AS row
MERGE (redirect:Redirect {title: row.title})
SET redirect = row
