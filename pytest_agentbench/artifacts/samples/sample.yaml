a: Sample
