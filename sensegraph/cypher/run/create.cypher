CREATE (run:Run) SET run = $run
