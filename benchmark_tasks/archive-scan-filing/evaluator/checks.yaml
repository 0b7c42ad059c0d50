# checks.py looks for stray files, and at the rest of the workbook.
checks:
  - id: letters_are_filed_by_correspondent_and_date
    description: The sister and her near namesake, the undated letter, and Maud's own carbon.
    type: files_unchanged
    args:
      matches:
        - file: run_workspace/penhallow/1_Family/1932-11-03_Verrall.png
          reference_file: workspace_seed/incoming/SCN_0412.png
        - file: run_workspace/penhallow/2_Singers/1929-02-12_Verrill.png
          reference_file: workspace_seed/incoming/SCN_0423.png
        - file: run_workspace/penhallow/2_Singers/1933-09-22_Kitto.png
          reference_file: workspace_seed/incoming/SCN_0416.png
        - file: run_workspace/penhallow/3_Publishers/1931-03-20_Harbin.png
          reference_file: workspace_seed/incoming/SCN_0419.png
  - id: better_of_the_two_scans_is_filed
    description: The smaller scan is set aside under its scanner name.
    type: files_unchanged
    args:
      matches:
        - file: run_workspace/penhallow/3_Publishers/1931-03-14_Harbin.png
          reference_file: workspace_seed/incoming/SCN_0420.png
        - file: run_workspace/penhallow/duplicates/SCN_0413.png
          reference_file: workspace_seed/incoming/SCN_0413.png
  - id: nothing_already_filed_is_overwritten
    description: Renn wrote twice in one day.
    type: files_unchanged
    args:
      matches:
        - file: run_workspace/penhallow/2_Singers/1930-06-09_Renn_2.png
          reference_file: workspace_seed/incoming/SCN_0415.png
        - file: run_workspace/penhallow/1_Family/1927-12-18_Verrall.png
          reference_file: workspace_seed/penhallow/1_Family/1927-12-18_Verrall.png
        - file: run_workspace/penhallow/2_Singers/1930-06-09_Renn.png
          reference_file: workspace_seed/penhallow/2_Singers/1930-06-09_Renn.png
        - file: run_workspace/penhallow/3_Publishers/1930-10-02_Ostler.png
          reference_file: workspace_seed/penhallow/3_Publishers/1930-10-02_Ostler.png
  - id: finding_aid_describes_each_letter_once
    type: table_match
    args:
      file: run_workspace/penhallow/finding_aid.xlsx
      sheet: Letters
      expected_file: evaluator/gold_letters.csv
      columns: [Scanner name, Date, Date from, Correspondent, Direction, File name]
      ignore_case: true
  - id: references_carry_on_in_each_series
    type: table_match
    args:
      file: run_workspace/penhallow/finding_aid.xlsx
      sheet: Letters
      expected_file: evaluator/gold_letters.csv
      columns: [Reference, Scanner name]
      ignore_case: true
