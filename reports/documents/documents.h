/* Each study's Document. Free it with document_free() before the Findings that it borrows from. */
#pragma once

#include "reports/document.h"

Document *comparisons_document(const Findings *findings);
Document *calibration_document(const Findings *findings);
Document *bisection_document(const Findings *findings);
Document *matrix_document(const Findings *findings);
Document *review_document(const Findings *findings);
Document *single_run_document(const Findings *findings);
Document *trend_document(const Findings *findings);

/* What closes a document: the machines, the notes, the short answer's warnings, and then this: */
void ending_add(Document *document, const Findings *findings);

/* The command, the builds, the machine, the settings and the workload's files. */
void description_add(Document *document, const Findings *findings);

/* Puts the gate's answer at the top of a finished document, if there is a gate. */
void gate_add_answer(Document *document, const Findings *findings);
