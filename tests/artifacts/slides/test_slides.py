import io
import zipfile

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from pytest_agentbench.artifacts.reader import Unreadable
from tests.support.documents import edited, read, saved

BOX = (0, 0, 900_000, 900_000)
SLIDE = "ppt/slides/slide1.xml"
OFFICE = "http://schemas.openxmlformats.org"


def deck(layout=6):
    presentation = pptx.Presentation()
    return presentation, presentation.slides.add_slide(presentation.slide_layouts[layout])


def test_text_is_found_wherever_it_stands(tmp_path):
    presentation, slide = deck(1)
    slide.shapes.title.text = "Plan\vfor 2027"
    slide.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(*BOX).text = "路线图"
    table = slide.shapes.add_table(1, 2, *BOX).table
    table.cell(0, 0).text, table.cell(0, 1).text = "City", "Berlin"
    data = CategoryChartData()
    data.categories = ["North", "South"]
    data.add_series("Sales", (12, 34))
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, *BOX, data)
    slide.notes_slide.notes_text_frame.text = "Pause here"
    presentation.slides.add_slide(presentation.slide_layouts[0]).element.set("show", "0")
    document = read(tmp_path / "a.pptx", saved(presentation))
    assert document.text == (
        "Plan\nfor 2027\n路线图\nCity\tBerlin\nSales\nNorth\nSouth\n12\n34\nPause here"
    )
    assert document.pages == 2
    assert document.outline == (
        "[slide 1]\n# Plan\nfor 2027\n路线图\n| City | Berlin |\n[chart] pieChart\n"
        "Sales | North, South | 12, 34\n[notes] Pause here\n\n[slide 2, hidden]"
    )


def test_slides_come_in_the_order_shown_and_deleted_ones_are_gone(tmp_path):
    presentation = pptx.Presentation()
    for title in "abc":
        presentation.slides.add_slide(presentation.slide_layouts[5]).shapes.title.text = title
    order = presentation.element.sldIdLst
    order.remove(order[1])
    order.append(order[0])
    assert read(tmp_path / "a.pptx", saved(presentation)).text == "c\na"


@pytest.mark.parametrize(("shown", "text"), [("1", "Confidential"), ("0", "")])
def test_a_masters_own_shapes_count_where_they_show(tmp_path, shown, text):
    presentation, slide = deck(1)
    box = slide.shapes.add_textbox(*BOX)
    box.text = "Confidential"
    presentation.slide_master.shapes.element.append(box.element)
    slide.element.set("showMasterSp", shown)
    assert read(tmp_path / "a.pptx", saved(presentation)).text == text


def test_smartart(tmp_path):
    frame = (
        f'<p:graphicFrame><a:graphic><a:graphicData><d:relIds r:dm="art" xmlns:d="{OFFICE}'
        '/drawingml/2006/diagram"/></a:graphicData></a:graphic></p:graphicFrame></p:spTree>'
    )
    link = (
        f'<Relationship Id="art" Type="{OFFICE}/officeDocument/2006/relationships/diagramData" '
        'Target="../diagrams/data1.xml"/></Relationships>'
    )
    content = edited(saved(deck()[0]), SLIDE, "</p:spTree>", frame)
    content = edited(content, "ppt/slides/_rels/slide1.xml.rels", "</Relationships>", link)
    with pytest.raises(Unreadable, match=r"data1\.xml is missing"):
        read(tmp_path / "a.pptx", content)
    buffer = io.BytesIO(content)
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.writestr(
            "ppt/diagrams/data1.xml",
            f'<dataModel xmlns:a="{OFFICE}/drawingml/2006/main"><ptLst><pt/><pt><t><a:p><a:r>'
            "<a:t>Design</a:t></a:r></a:p></t></pt></ptLst></dataModel>",
        )
    assert read(tmp_path / "b.pptx", buffer.getvalue()).text == "Design"


def test_a_broken_slide_makes_the_file_unreadable(tmp_path):
    with pytest.raises(Unreadable, match="not a valid PowerPoint presentation"):
        read(tmp_path / "a.pptx", edited(saved(deck()[0]), SLIDE, "</p:sld>", ""))
