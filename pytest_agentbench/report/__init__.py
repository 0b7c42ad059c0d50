"""Drawing results: tables, comparisons, diagnoses and the HTML report."""
