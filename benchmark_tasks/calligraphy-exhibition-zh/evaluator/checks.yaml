# checks.py tests the wording.
checks:
  - id: label_fonts_and_sizes
    description: The 2026 rules, but with titles in 小一, as agreed in the conversation.
    type: docx_font_style
    args:
      file: run_outputs/展签.docx
      matches:
        - {run_text: 松风入砚, font_name: 黑体, font_size_pt: 24}
        - {run_text: 种竹小记, font_name: 黑体, font_size_pt: 24}
        - {run_text: 云水襟怀, font_name: 黑体, font_size_pt: 24}
        - {run_text: 溪山夜话, font_name: 黑体, font_size_pt: 24}
        - {run_text: 江村即事, font_name: 黑体, font_size_pt: 24}
        - {run_text: 春涧试茶, font_name: 黑体, font_size_pt: 24}
        - {run_text: 雪窗读帖, font_name: 黑体, font_size_pt: 24}
        - {run_text: 渡口晚钟, font_name: 黑体, font_size_pt: 24}
        - {run_text: 郗望舒, font_name: 楷体, font_size_pt: 16}
        - {run_text: 蔺采苓, font_name: 楷体, font_size_pt: 16}
        - {run_text: 逯半溪, font_name: 楷体, font_size_pt: 16}
        - {run_text: 闻砚秋, font_name: 楷体, font_size_pt: 16}
        - {run_text: 臧鹤汀, font_name: 楷体, font_size_pt: 16}
        - {run_text: 阚雨农, font_name: 楷体, font_size_pt: 16}
        - {run_text: 宓青禾, font_name: 楷体, font_size_pt: 16}
        - {run_text: 篆书, font_name: 宋体, font_size_pt: 14}
        - {run_text: 楷书, font_name: 宋体, font_size_pt: 14}
        - {run_text: 隶书, font_name: 宋体, font_size_pt: 14}
        - {run_text: 行书, font_name: 宋体, font_size_pt: 14}
        - {run_text: 草书, font_name: 宋体, font_size_pt: 14}
        - {run_text: 厘米, font_name: 宋体, font_size_pt: 14}
        - {run_text: 半亩山房, font_name: 宋体, font_size_pt: 12}
        - {run_text: 汀洲书社, font_name: 宋体, font_size_pt: 12}
        - {run_text: 作者自藏, font_name: 宋体, font_size_pt: 12}
        - {run_text: 裴景筠, font_name: 宋体, font_size_pt: 12}
  - id: poster_size
    type: media_size
    args: {file: run_outputs/海报.svg, width: 1200, height: 1800}
