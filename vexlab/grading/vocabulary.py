"""The headings and phrases of course systems. Moodle's follow the language of its site.

Nothing here is needed for a right grade: a heading that is missing is reported, and the course
file can name it under [columns].
"""

ID = ("ID", "Student ID", "SID", "Student number", "ID number", "Identifier")
LOGIN = ("SIS User ID", "SIS Login ID", "Login", "Username", "Email", "Email address")
# These come after all of the above, so that they never take the place of a student's ID.
OTHER_IDENTITIES = (
    *("ID-Nummer", "Matrikelnummer", "Numéro d'identification", "Número de ID"),
    *("Número de identificação", "E-Mail-Adresse", "Adresse de courriel", "Dirección de correo"),
    *("Endereço de email", "Indirizzo email", "E-mailadres", "Identifiant", "Identificador"),
    "Identificativo",
)
NAME = (
    *("Name", "Full name", "Student", "Student name", "Vollständiger Name", "Nom complet"),
    *("Nombre completo", "Nome completo", "Volledige naam"),
)
GIVEN_NAME, FAMILY_NAME = ("First name", "Given name"), ("Last name", "Surname", "Family name")
GROUP = ("Group", "Team", "Gruppe", "Groupe", "Grupo", "Gruppo", "Groep")

SUBMITTED = (
    *("Submitted", "Last modified (submission)", "Submitted at", "Submitted on", "Handed in"),
    *("Submission time", "Submission date", "Zuletzt geändert (Abgabe)"),
    *("Dernière modification (travail remis)", "Última modificación (entrega)"),
    *("Última modificação (envio)", "Última atualização (submissão)"),
    *("Ultima modifica (consegna)", "Son düzenleme (gönderim)"),
)
STATUS = ("Status", "Statut", "Estado", "Stato")
EXTENSION = ("Extension", "Extension due date", "Extended until", "Extension days", "Extra days")
DUE = ("Due date", "Due", "Deadline", "Fälligkeitsdatum", "Date limite")
DAYS_LATE = ("Days late", "Late days")
OTHER_TIMES = (
    *("Last modified (grade)", "Allow submissions from", "Cut-off date"),
    *("Zuletzt geändert (Bewertung)", "Dernière modification (note)"),
    *("Última modificación (calificación)", "Última modificação (nota)"),
    *("Última atualização (avaliação)", "Son düzenleme (not)"),
)

GRADE = ("Grade", "Bewertung", "Calificación", "Valutazione")
# In a table of the instructor's own, these would more likely mean a remark.
MOODLE_GRADE = ("Note", "Nota", "Cijfer")
MAXIMUM = (
    *("Maximum Grade", "Bestwertung", "Note maximale", "Calificación máxima", "Nota máxima"),
    *("Voto massimo", "Maximumcijfer"),
)
SCALE = ("Scale", "Skala", "Barème", "Escala", "Scala", "Schaal")
FEEDBACK = (
    *("Feedback comments", "Feedback als Kommentar", "Feedback par commentaires"),
    *("Comentarios de retroalimentación", "Comentários de feedback"),
)
CAN_BE_CHANGED = ("Grade can be changed", "Bewertung kann geändert werden")
NO = ("no", "nein", "non")
EXCUSED = ("ex", "excused")

# How a cell begins, as `sheets.folded` gives it.
PARTICIPANT = ("participant", "teilnehmer", "partecipante", "deelnemer")
HANDED_IN = (
    *("submitted", "zurbewertungabgegeben", "remispourevaluation", "enviadopara"),
    *("consegnato", "ingestuurd"),
)
DRAFT = (
    *("draft", "entwurf", "brouillon", "borrador", "rascunho", "bozza", "kladwerk", "草稿"),
    "下書き",
)
NOT_HANDED_IN = (
    *("nosubmission", "newsubmission", "reopened", "keineabgabe", "pasdetravailremis"),
    *("sinentrega", "noentregado", "nenhumenvio", "nessunaconsegna", "geeningestuurde"),
)
