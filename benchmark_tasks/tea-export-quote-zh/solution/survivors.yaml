- file: run_outputs/报价单.xlsx
  changes: [cells-swapped]
  about: of the sheet 核算
  reason: >-
    The working has no set layout or labels. A swap that moves a price is caught, and only a judge
    can tell whether the captions still fit their figures.
- file: run_outputs/报价单.xlsx
  changes: [row-repeated]
  about: of the sheet 参数
  reason: >-
    Rows may be added under the parameters, as for the parts of the freight. The formulas must
    follow the first row of each name, so a copy of it changes no price.
