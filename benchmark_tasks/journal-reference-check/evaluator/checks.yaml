# checks.py compares the entries and the body with the accepted manuscript.
checks:
  - id: italics_survive
    description: Titles in the corrected entries, and terms in the body, are still in italics.
    type: docx_font_style
    args:
      file: run_outputs/salt_widows_checked.docx
      matches:
        - {run_text: Credit without Banks, italic: true}
        - {run_text: The Excise and the Shore, italic: true}
        - {run_text: Material Pasts, italic: true}
        - {run_text: After the Pans Went Cold, italic: true}
        - {run_text: free bench, italic: true}
        - {run_text: Brannock, italic: false}
