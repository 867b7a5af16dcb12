# A GitHub Actions workflow, which checks each push. It needs no other service.
# Its scores are advisory: they use the practice seeds, and a student can edit this file.
name: Autograding
on: [push, workflow_dispatch]
permissions: { checks: write, actions: read, contents: read }
jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    if: github.actor != 'github-classroom[bot]'
    steps:
      - uses: actions/checkout@v4
      - run: sh .classroom/setup.sh
{%- for task in lab.tasks %}
      - id: {{ task.name }}
        uses: classroom-resources/autograding-command-grader@v1
        with:
          test-name: {{ task.name }}
          command: sh .classroom/check.sh {{ task.name }}
          timeout: 30
          max-score: {{ task.points }}
{%- endfor %}
      - uses: classroom-resources/autograding-grading-reporter@v1
        env:
{%- for task in lab.tasks %}
          {{ task.name | upper }}_RESULTS: {{ '${{' }} steps.{{ task.name }}.outputs.result }}
{%- endfor %}
        with:
          runners: {{ lab.tasks | map(attribute="name") | join(",") }}
