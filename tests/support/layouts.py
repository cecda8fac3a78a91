"""Ways to set one entry of a publication list. `{link}` is the entry's link, or nothing."""

ABSTRACT = "We study the problem at length and find that the simplest of our methods does best. " * 9
PDF = '<a href="{url}">pdf</a>'
# Each has the list's frame, one entry, and the entry's link.
LAYOUTS = {
    "link after": ("<ul>{}</ul>", "<li>A. Example. <b>{title}</b>. Sample Letters, 2020. {link}</li>", PDF),
    "link before": ("<ul>{}</ul>", "<li>{link} {title}. Sample Letters, 2020.</li>", PDF),
    "link on the line before": ("{}", "<div>{link}</div><h4>{title}</h4>", PDF),
    "link before, in a span": ("{}", "<p><span class=l>{link}</span> <span class=t>{title}</span>, 2020</p>", PDF),
    "link before, in one paragraph": ("<p>{}</p>", "<span>{link}</span> {title}. Sample Letters, 2020.<br>", PDF),
    "two definitions": ("<dl>{}</dl>", "<dt>{title}<dd>Ada Example and Bo Sample<dd>{link}", PDF),
    "venue with a companion's word": (
        "<ul>{}</ul>",
        "<li>{title}. {link}, 2020",
        '<a href="{url}">Data Mining and Sample Discovery</a>',
    ),
    "magazine as link": ("<ul>{}</ul>", "<li>{title}. {link}, 2020", '<a href="{url}">IEEE Software</a>'),
    "viewer": ("<ul>{}</ul>", "<li>{title} {link}", '<a class="media-link" href="{url}">Preview PDF</a>'),
    "labels after the links": ("<ul>{}</ul>", '<li>{title} <a href="s.pdf">pdf</a> (slides) {link}', PDF + " (paper)"),
    "next cell": (
        "<table>{}</table>",
        "<tr><td>{title}</td><td>Ada Example and Bo Sample</td><td>{link}</td></tr>",
        PDF,
    ),
    "next row": ("<table>{}</table>", "<tr><td><b>{title}</b></td></tr><tr><td>Sample Letters {link}</td></tr>", PDF),
    "later paragraph": ("{}", "<h3>{title}</h3><p>Ada Example and Bo Sample</p><p>Letters, 2020</p><p>{link}</p>", PDF),
    "after an abstract": ("<dl>{}</dl>", "<dt>{title} (2020)<dd>" + ABSTRACT + "<p>{link}</p>", PDF),
    "br": ("<p>{}</p>", "Example, A. (2020). {title}. Sample Letters 3, 1-9. {link}<br>", PDF),
    "br, bare titles": ("<p>{}</p>", "{title} {link}<br>", PDF),
    "double br": ("{}", "{title}<br>Ada Example and Bo Sample<br>Sample Letters, 2020 {link}<br><br>", PDF),
    "hr": ("{}", "{link} {title}<br>with Bo Sample, in Sample Letters<hr>", PDF),
    "unclosed tags": ("<ol>{}", "<li><font size=2><i>{title}<p>Sample Letters, 2020 {link}", PDF),
    "paragraphs": ("{}", "<p>{title}. {link}</p>", PDF),
    "cards": ("{}", "<div class=card><div><span class=t>{title}</span></div><div>Ada Example</div>{link}</div>", PDF),
    "one line": ("<p>{}</p>", "<b>{title}</b> (2020) {link}; ", PDF),
    "preformatted": ("<pre>{}</pre>", "A. Example, {title},\n  Sample Letters 2020. {link}\n\n", PDF),
    "hidden BibTeX": (
        "{}",
        "<div><i>{title}</i>, 2020 {link}<pre hidden>@article{{k,\n title={{{title}}},\n year={{2020}}}}</pre></div>",
        PDF,
    ),
    "icon with alt": ("<ul>{}</ul>", "<li>{title} {link}", '<a href="{url}"><img src="i.gif" alt="PDF"></a>'),
    "icon with class": ("<ul>{}</ul>", "<li>{title} {link}", '<a href="{url}"><i class="fa fa-file-pdf"></i></a>'),
    "local": ("<ul>{}</ul>", "<li>{title} [{link}]", '<a href="{url}">local</a>'),
    "Portuguese": ("{}", "<div><h5>{title}</h5>{link}</div>", '<a href="{url}">Baixe aqui</a>'),
    "venue as link": ("<ul>{}</ul>", "<li>{title}.<br>{link}", '<a href="{url}">Journal of Sample Studies 12</a>'),
    "slides first": (
        "<ul>{}</ul>",
        '<li>{title} <a href="s.pdf">slides</a> <a href="p.pdf" aria-label="Poster"></a> <a href="b.bib">bib</a> {link}',
        PDF,
    ),
}


def publication_list(layout, entries):
    """`entries` maps each title to its address, or to None."""
    frame, entry, link = LAYOUTS[layout]
    body = "".join(
        entry.format(title=title, link=link.format(url=url) if url else "") for title, url in entries.items()
    )
    return f"<html><title>Publications</title><h2>Publications</h2>{frame.format(body)}</html>"
