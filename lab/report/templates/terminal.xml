{% import "sections.html" as sections %}
<report>
{% if found.comparisons %}
{{ sections.of_many(found) }}
{% else %}
{{ sections.of_run(found.runs[0]) }}
{% endif %}
{% if html %}<section><p>page: {{ html | string }}</p></section>{% endif %}
</report>
