"""Model-written and model-labelled sentences, to measure the citation check.

The check was written with `SEEN` in view, and must not be changed to suit `UNSEEN`. Each
case is its kind and a sentence; the kinds in `TRUE` follow from the cited passages.
"""

TRUE = ("close", "paraphrase", "two passages")

SEEN_PASSAGES = [
    ("Project Heron", "Mara Lindqvist leads Project Heron. Odile Ferrant approved its budget of "
     "48,000 euros on 3 March 2025. The pilot covers twelve stations, but it does not include the "
     "harbour."),
    ("Odile Ferrant", "Odile Ferrant is the finance director. She joined the company in 2019 from "
     "Norvik Bank. Tobias reports to Odile."),
    ("Kiln", "The kiln is fired on Fridays. It reaches 1,240 degrees after nine hours. "
     "Students may "
     "not open the kiln. The beads turn green when they are spent."),
    (None, "Sales rose by 4.5 percent in Spain, while costs fell by 2 percent in Portugal. No "
     "refund was paid."),
    ("Ferry timetable", "The ferry Solveig leaves Brattholm at 07:40 and reaches Skarvøy in 35 "
     "minutes. It does not sail on Sundays. Bicycles travel free, but a car costs 18 "
     "crowns. Captain "
     "Ines Duarte has commanded it since 2016."),
    ("Skarvøy", "Skarvøy is an island with 640 inhabitants. Its lighthouse was built in "
     "1871 by Henrik "
     "Aas and restored in 1994 by Liv Moen. The island has no doctor."),
    ("Backups", "Backups run every night and are kept for thirty days. Priya Raman owns the backup "
     "job. Restores must be approved by Daniel Okoro. The archive is not encrypted."),
    ("Incident 12", "On 9 June the payment service was down for 47 minutes because a certificate "
     "had expired. Daniel Okoro renewed the certificate. No customer data was lost."),
]  # fmt: skip
SEEN = [
    ("close", "Mara Lindqvist leads Project Heron [1]."),
    ("close", "The budget was approved by Odile Ferrant [1]."),
    ("close", "Odile Ferrant [1]."),
    ("close", "The pilot covers 12 stations [1]."),
    ("close", "The pilot doesn't include the harbour [1]."),
    ("close", "According to the source, the kiln reaches 1240 degrees after 9 hours [3]."),
    ("close", "Odile Ferrant joined the company in 2019 [2]."),
    ("close", "No, students may not open the kiln [3]."),
    ("close", "Sales rose by 4.5% in Spain [4]."),
    ("close", "The budget was approved on 2025-03-03 [1]."),
    ("close", "Mara leads Heron, and Odile approved its budget [1]."),
    ("paraphrase", "Odile Ferrant signed off the budget of 48,000 euros [1]."),
    ("paraphrase", "Firing of the kiln takes place on Fridays [3]."),
    ("paraphrase", "Project Heron is led by Mara Lindqvist [1]."),
    ("paraphrase", "Spent beads are green [3]."),
    ("paraphrase", "The harbour is not part of the pilot [1]."),
    ("two passages", "The finance director approved the budget of Project Heron [1][2]."),
    ("two passages", "Odile Ferrant, who joined in 2019, approved 48,000 euros [1, 2]."),
    ("name", "Tobias Achterberg approved the budget [1]."),
    ("name", "Mara Lindqvist approved the budget [1]."),
    ("name", "Odile Ferrant leads Project Heron [1]."),
    ("name", "The kiln is fired on Mondays [3]."),
    ("name", "Odile reports to Tobias [2]."),
    ("name", "Sales rose by 4.5 percent in Portugal [4]."),
    ("name", "Odile Lindqvist is the finance director [2]."),
    ("number", "The budget was 84,000 euros [1]."),
    ("number", "The pilot covers twenty stations [1]."),
    ("number", "The pilot covers 3 stations [1]."),
    ("number", "Sales rose by 2 percent in Spain [4]."),
    ("number", "Sales rose by 5.4 percent in Spain [4]."),
    ("number", "Odile joined the company in 2018 [2]."),
    ("negation", "Odile Ferrant did not approve the budget [1]."),
    ("negation", "The pilot includes the harbour [1]."),
    ("negation", "Students may open the kiln [3]."),
    ("negation", "A refund was paid [4]."),
    ("negation", "The kiln is never fired on Fridays [3]."),
    ("other word", "Odile Ferrant rejected the budget [1]."),
    ("other word", "Sales fell by 4.5 percent in Spain [4]."),
    ("wrong source", "The kiln is fired on Fridays [1]."),
    ("wrong source", "Odile Ferrant approved the budget [2]."),
    ("invented", "The kiln runs on bottled gas and needs a yearly inspection [3]."),
    ("close", "The ferry leaves Brattholm at 07:40 [5]."),
    ("close", "The Solveig does not sail on Sundays [5]."),
    ("close", "A car costs eighteen crowns [5]."),
    ("close", "Ines Duarte has commanded the ferry since 2016 [5]."),
    ("close", "Skarvøy has 640 inhabitants [6]."),
    ("close", "The lighthouse was restored by Liv Moen in 1994 [6]."),
    ("close", "Backups are kept for 30 days [7]."),
    ("close", "The backup job is owned by Priya Raman [7]."),
    ("close", "The payment service was down for 47 minutes on 9 June [8]."),
    ("close", "Customer data was not lost [8]."),
    ("paraphrase", "The crossing to Skarvøy takes 35 minutes [5]."),
    ("paraphrase", "There is no charge for bicycles [5]."),
    ("paraphrase", "640 people live on Skarvøy [6]."),
    ("paraphrase", "There is no doctor on the island [6]."),
    ("paraphrase", "A restore needs the approval of Daniel Okoro [7]."),
    ("paraphrase", "The archive is unencrypted [7]."),
    ("paraphrase", "An expired certificate caused the outage [8]."),
    ("paraphrase", "Henrik Aas constructed the lighthouse in 1871 [6]."),
    ("two passages", "The Solveig sails to an island with 640 inhabitants [5][6]."),
    ("two passages", "Daniel Okoro approves restores and renewed the certificate [7, 8]."),
    ("two passages", "The ferry reaches Skarvøy, which has no doctor [5-6]."),
    ("two passages", "The person who renewed the certificate must approve restores [7][8]."),
    ("name", "The ferry leaves Bergen at 07:40 [5]."),
    ("name", "Captain Ines Moen has commanded it since 2016 [5]."),
    ("name", "The lighthouse was built by Liv Moen [6]."),
    ("name", "Daniel Okoro owns the backup job [7]."),
    ("name", "Restores must be approved by Priya Raman [7]."),
    ("name", "Priya Raman renewed the certificate [7][8]."),
    ("number", "The ferry leaves Brattholm at 08:40 [5]."),
    ("number", "A car costs 35 crowns [5]."),
    ("number", "The lighthouse was built in 1994 [6]."),
    ("number", "Skarvøy has 6,400 inhabitants [6]."),
    ("number", "Backups are kept for ninety days [7]."),
    ("number", "The service was down for 74 minutes [8]."),
    ("negation", "The ferry sails on Sundays [5]."),
    ("negation", "Bicycles do not travel free [5]."),
    ("negation", "The island has a doctor [6]."),
    ("negation", "The archive is encrypted [7]."),
    ("negation", "Customer data was lost [8]."),
    ("negation", "Daniel Okoro never renewed the certificate [8]."),
    ("other word", "Backups run every week [7]."),
    ("other word", "The payment service was down for 47 hours [8]."),
    ("other word", "Daniel Okoro revoked the certificate [8]."),
    ("wrong source", "Backups run every night [8]."),
    ("wrong source", "Skarvøy has a lighthouse from 1871 [5]."),
    ("invented", "The ferry has a small café on its upper deck [5]."),
    ("invented", "The payment service was down and the team apologised [8]."),
]

UNSEEN_PASSAGES = [
    ("Library", "The Ashgrove library opens at 9 on weekdays and closes at 18. Members "
     "can borrow eight "
     "books for three weeks. Fines were abolished in 2021. The reading room, designed by "
     "Hedda Voss, "
     "seats 60 people. Food is not allowed in it."),
    ("Hedda Voss", "Hedda Voss (born 1968) is a Danish architect. She studied in Aarhus under Poul "
     "Brandt and won the Lindgren Prize in 2004. She has never designed a church."),
    ("Release 4.2", "Version 4.2 was released on 14 October. It adds export to Parquet "
     "and drops support "
     "for Windows 8. Amara Diallo wrote the exporter; Tom Reilly reviewed it. The old "
     "importer is no "
     "longer maintained."),
    ("Trial", "The trial enrolled 412 patients at six hospitals in Kenya. The drug "
     "lowered blood pressure "
     "by 11 percent, but had no effect on weight. Dr. Wanjiru Kamau led the study, and the Mercer "
     "Foundation paid for it."),
]  # fmt: skip
UNSEEN = [
    ("close", "The library opens at 9 on weekdays [1]."),
    ("close", "Members can borrow 8 books [1]."),
    ("close", "The reading room was designed by Hedda Voss [1]."),
    ("close", "Food is not allowed in the reading room [1]."),
    ("close", "Hedda Voss won the Lindgren Prize in 2004 [2]."),
    ("close", "Voss studied under Poul Brandt in Aarhus [2]."),
    ("close", "Version 4.2 was released on October 14 [3]."),
    ("close", "Tom Reilly reviewed the exporter [3]."),
    ("close", "The drug had no effect on weight [4]."),
    ("close", "The study was led by Dr. Wanjiru Kamau [4]."),
    ("close", "412 patients were enrolled in Kenya [4]."),
    ("close", "The old importer is not maintained any longer [3]."),
    ("paraphrase", "The reading room has 60 seats [1]."),
    ("paraphrase", "The library has not charged fines since 2021 [1]."),
    ("paraphrase", "Hedda Voss is an architect from Denmark [2]."),
    ("paraphrase", "Version 4.2 can export Parquet files [3]."),
    ("paraphrase", "The author of the exporter is Amara Diallo [3]."),
    ("paraphrase", "The Mercer Foundation funded the study [4]."),
    ("paraphrase", "Blood pressure went down by 11 percent [4]."),
    ("paraphrase", "Six Kenyan hospitals took part in the trial [4]."),
    ("two passages", "The reading room was designed by a Danish architect [1][2]."),
    ("two passages", "The architect of the reading room was born in 1968 [1, 2]."),
    ("two passages", "Hedda Voss, who designed the reading room, studied in Aarhus [1-2]."),
    ("two passages", "The designer of the Ashgrove reading room won the Lindgren Prize [1][2]."),
    ("name", "The reading room was designed by Poul Brandt [1]."),
    ("name", "The reading room was designed by Poul Brandt [1][2]."),
    ("name", "Hedda Voss studied in Copenhagen [2]."),
    ("name", "Poul Brandt won the Lindgren Prize [2]."),
    ("name", "Tom Reilly wrote the exporter [3]."),
    ("name", "Version 4.2 was released on 14 November [3]."),
    ("name", "The trial enrolled patients in Uganda [4]."),
    ("name", "The Mercer Foundation led the study [4]."),
    ("number", "The library opens at 18 [1]."),
    ("number", "Members can borrow ten books [1]."),
    ("number", "The reading room seats 600 people [1]."),
    ("number", "Hedda Voss was born in 2004 [2]."),
    ("number", "Version 4.3 adds export to Parquet [3]."),
    ("number", "The trial enrolled 421 patients [4]."),
    ("number", "The drug lowered blood pressure by six percent [4]."),
    ("negation", "Food is allowed in the reading room [1]."),
    ("negation", "Fines were not abolished [1]."),
    ("negation", "Hedda Voss has designed a church [2]."),
    ("negation", "The old importer is maintained [3]."),
    ("negation", "The drug had an effect on weight [4]."),
    ("negation", "The drug didn't lower blood pressure [4]."),
    ("other word", "Members can borrow eight books for three months [1]."),
    ("other word", "The drug raised blood pressure by 11 percent [4]."),
    ("other word", "Hedda Voss is a Danish painter [2]."),
    ("other word", "Version 4.2 adds support for Windows 8 [3]."),
    ("wrong source", "The reading room seats 60 people [2]."),
    ("wrong source", "Amara Diallo wrote the exporter [4]."),
    ("invented", "The library lends laptops and board games [1]."),
    ("invented", "The drug lowered blood pressure and caused headaches [4]."),
]

SETS = {"seen": (SEEN_PASSAGES, SEEN), "unseen": (UNSEEN_PASSAGES, UNSEEN)}
