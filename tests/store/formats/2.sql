PRAGMA application_id = 1396917591;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE attention (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        started TEXT,
        turns INTEGER NOT NULL,
        phase TEXT NOT NULL,
        held TEXT NOT NULL,
        heat TEXT NOT NULL,
        heated TEXT,
        UNIQUE (workspace, id)
    );
INSERT INTO "attention" VALUES(1,1,'attention','attention','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',2,'explore','["noon"]','[["noon", 0.9829262915010153], ["ferry", 0.8576251660040609], ["ropes", 0.8576251660040609]]','2026-06-01T00:00:00+00:00');
CREATE TABLE audit (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        at TEXT NOT NULL,
        previous TEXT NOT NULL,
        passages TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "audit" VALUES(1,1,'1510d1cc7064a2feeb1dee5c6262c5bfbd8d32de97f98101f28e0eba3c4ebd36','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','','[["7ebf3cce76aceba53c4c866290a55b96", "cb68a68bdfbb0bb9dcd54ccbc383d7cd"]]');
INSERT INTO "audit" VALUES(2,1,'f89d8c1efe417e9d798b730f365ffa9bb44560e0b4ba08247cbee84b49aaa2a3','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','1510d1cc7064a2feeb1dee5c6262c5bfbd8d32de97f98101f28e0eba3c4ebd36','[["6c4264a669942b8f7a92f0e2dcc3615f", "88c3c122c9e0ffb211d5c014e5f3a024"]]');
INSERT INTO "audit" VALUES(3,1,'b621d409585e846ca6f2df1ff1d711cabdca5c33a433fab291961ffee303d4a6','write','user',NULL,'{"changed": {"nodes": 1, "synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','f89d8c1efe417e9d798b730f365ffa9bb44560e0b4ba08247cbee84b49aaa2a3','[["6cf04364cc060e5a8cc84b311fab222b", "bddf71d5c46d263effcbaefc4ee719a0"]]');
INSERT INTO "audit" VALUES(4,1,'e22fedb9345591c509b416c1472cf8fe72322c53fa76dee13961e11bea7027e1','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','b621d409585e846ca6f2df1ff1d711cabdca5c33a433fab291961ffee303d4a6','[["82b8dbdd600111a915bb614414ef56fb", "6a016bea5d98d841e4952d5547c7a8a5"]]');
INSERT INTO "audit" VALUES(5,1,'c5a8d8da90e9f91d60be03baea3e63e2d013847aa23f703b2c34f90a126c6ac9','write','user',NULL,'{"changed": {"synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','e22fedb9345591c509b416c1472cf8fe72322c53fa76dee13961e11bea7027e1','[]');
INSERT INTO "audit" VALUES(6,1,'b7366eea0919e8ae52de98ac84a814324be544699ecf0bf9f768e388cb064b33','write','user',NULL,'{"changed": {"hyperedges": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','c5a8d8da90e9f91d60be03baea3e63e2d013847aa23f703b2c34f90a126c6ac9','[]');
INSERT INTO "audit" VALUES(7,1,'b553865f2e49c958e6a562376dcb06abcf552d10669526ae7b5a64ee11888d40','write','user',NULL,'{"changed": {"files": 1, "nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','b7366eea0919e8ae52de98ac84a814324be544699ecf0bf9f768e388cb064b33','[["469b35c9bbdebd879779341be742cab7", "b7fb1870753fd56202aa173f7d6e22a6"]]');
INSERT INTO "audit" VALUES(8,1,'9d7566ac55ebd0fcfc2c0d835d699bf666e9ef7a9cbb1f01841d2bcb7f264877','write','user',NULL,'{"changed": {"nodes": 2, "versions": 1}, "removed": 1}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','b553865f2e49c958e6a562376dcb06abcf552d10669526ae7b5a64ee11888d40','[["9db64344b00abca1f724af5ea29ed93e", "e3341f4bd267007596d97a0d8dabf9fa"]]');
INSERT INTO "audit" VALUES(9,1,'b6b6e80258457d3afe91c9b0aeb9e93d260818a5f9f0d30c01d6f9e34e653e40','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','9d7566ac55ebd0fcfc2c0d835d699bf666e9ef7a9cbb1f01841d2bcb7f264877','[["320ce480c352e87f3dd134ab9f3c5094", "59f7d40ce9883d3a2a4615ac75a7da0d"]]');
INSERT INTO "audit" VALUES(10,1,'15323e5789ce07d96f054bca5e159a21952f14db74b1ccc6adbe60a8f80a784c','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 1}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','b6b6e80258457d3afe91c9b0aeb9e93d260818a5f9f0d30c01d6f9e34e653e40','[]');
INSERT INTO "audit" VALUES(11,1,'908dc4f5e2bcdc60ba44c29787f497213b967196b11afa7a4876ec91b117988a','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','15323e5789ce07d96f054bca5e159a21952f14db74b1ccc6adbe60a8f80a784c','[["b6fcfaf24de56f611a99cd731d93415a", "9ff3b1d713fc1bad62e05c2b4326c5f5"]]');
INSERT INTO "audit" VALUES(12,1,'de96da4f48f3577dbe73b2e728c97ad6018cdb985c23c1952373f1fc252e7d45','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','908dc4f5e2bcdc60ba44c29787f497213b967196b11afa7a4876ec91b117988a','[["b6fcfaf24de56f611a99cd731d93415a", "9ff3b1d713fc1bad62e05c2b4326c5f5"]]');
INSERT INTO "audit" VALUES(13,1,'8d3fe4aa2414eea3ff8ca95d097b1ce9028074681886dddf04794ec4ddbcbc29','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','de96da4f48f3577dbe73b2e728c97ad6018cdb985c23c1952373f1fc252e7d45','[["e7c35cdb898523eac5d262e20a98918c", "e7806ba3e874a52efc2ece4491a7b074"]]');
INSERT INTO "audit" VALUES(14,1,'2916287d003a64d3602ffe8749cc1d14755e61dde93876d4c76d4ad38becc90f','quarantine','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','8d3fe4aa2414eea3ff8ca95d097b1ce9028074681886dddf04794ec4ddbcbc29','[["e7c35cdb898523eac5d262e20a98918c", "e7806ba3e874a52efc2ece4491a7b074"]]');
INSERT INTO "audit" VALUES(15,1,'de7ea5ee624aa3518234fa7ba793bf8d0f9081f94e019888c3ef56cd1980d026','write','user',NULL,'{"changed": {"entity_rules": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2916287d003a64d3602ffe8749cc1d14755e61dde93876d4c76d4ad38becc90f','[]');
INSERT INTO "audit" VALUES(16,1,'59e69b58859ee1eb97799460e505c3be73fb7af5bafddf97cc30ab7d6406975f','trust','user',NULL,'{"level": 0.5}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','de7ea5ee624aa3518234fa7ba793bf8d0f9081f94e019888c3ef56cd1980d026','[]');
INSERT INTO "audit" VALUES(17,1,'3c836255b0f5655efa7ade0b73cc5f73d146bc7d7617ff9876404bfd82124fcb','write','user',NULL,'{"changed": {"attention": 1, "bonds": 1, "retentions": 2, "turns": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','59e69b58859ee1eb97799460e505c3be73fb7af5bafddf97cc30ab7d6406975f','[]');
INSERT INTO "audit" VALUES(18,1,'a589c1122d4c9825965cd6e9f9b96e244693b3c61e1b989b79aed3ab54d78f22','write','user',NULL,'{"changed": {"retentions": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','3c836255b0f5655efa7ade0b73cc5f73d146bc7d7617ff9876404bfd82124fcb','[]');
INSERT INTO "audit" VALUES(19,1,'5d56de25a3c473b782244de2b5874ffdf5bb6f59e9572ce91cb90930ea0b00eb','write','user',NULL,'{"changed": {"messages": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','a589c1122d4c9825965cd6e9f9b96e244693b3c61e1b989b79aed3ab54d78f22','[]');
INSERT INTO "audit" VALUES(20,1,'f242ca74415e4ac9f1a6db8a848f4324ea3a0def977cc0f14183aa9f7a96fa32','chat','user',NULL,'{"outcome": "answered", "support": 0.9416, "min_support": 0.5, "model": "<lambda>", "sentences": {"supported": 1}, "rules": [], "revision": 19, "settings": {"decay": 0.8, "threshold": 0.1, "depth": 2, "rule": "guided", "width": 5, "max_lit": 2000, "agreement": 0.2, "credit": 1.0, "look_alike": 0.25, "asked_name": 0.6, "dense_weight": 0.6, "name_boost": 0.4, "name_floor": 0.9, "phrase_boost": 0.4, "sharpness": 3.0, "other_speaker": 0.5, "turn_length": 0.5, "first_turn": 0.5, "asking_turn": 0.7, "superseded": 0.3, "confine": false, "focus_energy": 0.6, "focus_radius": 2, "k": 5, "budget": null, "mmr_lambda": 1.0, "drop_duplicates": true, "use_gate": true, "use_aliases": true, "use_entities": true, "use_shared_mentions": true, "use_openings": true, "use_lower_case_names": true, "use_partial_names": true, "use_rare_words": true, "use_synapses": true, "use_hyperedges": true, "use_dialogue": true, "min_confidence": 0.0, "use_firewall": true, "use_trust": true, "max_energy": 1000.0, "max_context": 32000, "activation": 0.06, "trace_strength": 0.04, "forgetting": 0.4, "importance_weight": 0.4, "reward_weight": 1.0, "pinned": 1.5, "archived": 0.2, "heat": 0.1, "spring": 0.3, "use_learning": true, "use_hebbian": true, "use_rehearsal": true, "use_learned_groups": true, "use_causes": true, "use_working_memory": true, "learning_rate": 0.3, "link_after": 3, "max_learned_degree": 16, "rehearsal": 0.3, "group_after": 5, "cause_after": 3, "causal_window": 3600.0, "diffusion": 1.0, "energy_budget": 10.0, "working_fade": 0.15, "core_fade": 0.005, "transfer": 0.08, "replay_share": 0.3, "replay_boost": 0.01, "promote_at": 0.25, "demote_at": 0.05, "archive_at": 0.15, "archive_below": 0.01, "recency_exponent": 0.5, "spacing": 0.5, "reward_size": 0.15, "downscale_factor": 0.95, "chunk_size": 200}}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','5d56de25a3c473b782244de2b5874ffdf5bb6f59e9572ce91cb90930ea0b00eb','[["6cf04364cc060e5a8cc84b311fab222b", "bddf71d5c46d263effcbaefc4ee719a0"], ["7ebf3cce76aceba53c4c866290a55b96", "cb68a68bdfbb0bb9dcd54ccbc383d7cd"], ["82b8dbdd600111a915bb614414ef56fb", "6a016bea5d98d841e4952d5547c7a8a5"], ["6c4264a669942b8f7a92f0e2dcc3615f", "88c3c122c9e0ffb211d5c014e5f3a024"]]');
INSERT INTO "audit" VALUES(21,1,'661ce3e8433f7f6b3d255b91ad1ab6872d9eedf359bdc1e6d5bdb1543aab8360','write','user',NULL,'{"changed": {"messages": 2}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','f242ca74415e4ac9f1a6db8a848f4324ea3a0def977cc0f14183aa9f7a96fa32','[]');
INSERT INTO "audit" VALUES(22,1,'5343a14a8e6df9a53c74ff6b5ae2df6b3357b0e8a88cb4f1dd4da3f632c8936d','write','user',NULL,'{"changed": {"attention": 1, "bonds": 2, "retentions": 1, "turns": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','661ce3e8433f7f6b3d255b91ad1ab6872d9eedf359bdc1e6d5bdb1543aab8360','[]');
INSERT INTO "audit" VALUES(23,1,'153a30b3acff50beb08451845e1b9af869d973f9adc79c0a6aae9fd51401b4ec','write','user',NULL,'{"changed": {"attention": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','5343a14a8e6df9a53c74ff6b5ae2df6b3357b0e8a88cb4f1dd4da3f632c8936d','[]');
INSERT INTO "audit" VALUES(24,1,'ec7f9e18635828a4bbce341de95594db771a9d37c74c9a7201a0edb6c3b14429','plan','user',NULL,'{"tools": ["create_project"], "model": null, "user": "ilse", "task": "3efcfd8171ae2122"}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','153a30b3acff50beb08451845e1b9af869d973f9adc79c0a6aae9fd51401b4ec','[["6cf04364cc060e5a8cc84b311fab222b", "bddf71d5c46d263effcbaefc4ee719a0"], ["7ebf3cce76aceba53c4c866290a55b96", "cb68a68bdfbb0bb9dcd54ccbc383d7cd"], ["82b8dbdd600111a915bb614414ef56fb", "6a016bea5d98d841e4952d5547c7a8a5"]]');
INSERT INTO "audit" VALUES(25,1,'1f3f7f259582d414ebee2291b5d391bcf628c4f4cd180cdce832321ba1e45953','ticket','user',NULL,'{"step": 1, "tool": "create_project", "outcome": "issued", "ticket": "d78c0099c5f7f7faa37b1125c185a11d", "user": "ilse", "task": "3efcfd8171ae2122"}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','ec7f9e18635828a4bbce341de95594db771a9d37c74c9a7201a0edb6c3b14429','[["6cf04364cc060e5a8cc84b311fab222b", "bddf71d5c46d263effcbaefc4ee719a0"], ["7ebf3cce76aceba53c4c866290a55b96", "cb68a68bdfbb0bb9dcd54ccbc383d7cd"], ["82b8dbdd600111a915bb614414ef56fb", "6a016bea5d98d841e4952d5547c7a8a5"]]');
INSERT INTO "audit" VALUES(26,2,'24d06c29e790985ba0d3d5a220f61692fd5167419a5db63e2662fc1a3bdb9939','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','','[["e8758b614a5c4ab129a9087a65f5aa2c", "c4e1f4928dd83d9b5c502c68b5de358e"]]');
INSERT INTO "audit" VALUES(27,2,'eb64188129b2519cac3d8ef2dcbebafc58dae08a56d907c6bdce0350ebb859d0','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','24d06c29e790985ba0d3d5a220f61692fd5167419a5db63e2662fc1a3bdb9939','[["39676f326fe6b551596f872aa826973f", "354ee474e4fa7811ccaba05a9a6a985c"]]');
INSERT INTO "audit" VALUES(28,2,'1873d02b0f8d28336cd6b89b59e92755cb6d11c23e54cace39a44e6047d6bc33','write','user',NULL,'{"changed": {"nodes": 1, "synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','eb64188129b2519cac3d8ef2dcbebafc58dae08a56d907c6bdce0350ebb859d0','[["76cdbb2c6f790716bdc27e03cd55770e", "e5e787718d0fc62eb0915b3cc0b2889d"]]');
INSERT INTO "audit" VALUES(29,2,'67c17c324ef38175982336a872af59eb05fdb3fe4a3c9c9f2b6da21352078145','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','1873d02b0f8d28336cd6b89b59e92755cb6d11c23e54cace39a44e6047d6bc33','[["7d40ceb3eff77f76e1b6419cee55e078", "832b2ed5b2b501440cfeafcc6005ad18"]]');
INSERT INTO "audit" VALUES(30,2,'55383d363d9fde5b8d0d57921a7dcabe681154e7cc3686c6a7ed4c831b736dc1','write','user',NULL,'{"changed": {"synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','67c17c324ef38175982336a872af59eb05fdb3fe4a3c9c9f2b6da21352078145','[]');
INSERT INTO "audit" VALUES(31,2,'7a9ff138e59921a98d4834ab659d301502693e9d7be1cdec9077cfe9eb0f4856','write','user',NULL,'{"changed": {"hyperedges": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','55383d363d9fde5b8d0d57921a7dcabe681154e7cc3686c6a7ed4c831b736dc1','[]');
CREATE TABLE bonds (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        source INTEGER NOT NULL REFERENCES nodes,
        target INTEGER NOT NULL REFERENCES nodes,
        as_of TEXT NOT NULL,
        touched TEXT NOT NULL,
        day REAL NOT NULL,
        week REAL NOT NULL,
        month REAL NOT NULL,
        coactivations INTEGER NOT NULL,
        is_link INTEGER NOT NULL,
        forward INTEGER NOT NULL,
        backward INTEGER NOT NULL,
        ordered TEXT,
        source_leads INTEGER NOT NULL,
        target_leads INTEGER NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "bonds" VALUES(1,1,'wb:bond:7a4edf5ce9ebd2c2','bond','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',1,4,'2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',0.000524235189575311,4.49344448207409600387e-03,6.51982320328350573035e-01,3,1,0,0,NULL,0,0);
INSERT INTO "bonds" VALUES(2,1,'wb:bond:2b856e3d5579ff9c','bond','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',1,3,'2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',0.0,0.0,0.0,0,0,1,0,'2026-06-01T00:00:00+00:00',0,0);
INSERT INTO "bonds" VALUES(3,1,'wb:bond:97ca1c7ec7d6d357','bond','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',3,4,'2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',0.0,0.0,0.0,0,0,0,1,'2026-06-01T00:00:00+00:00',0,0);
CREATE TABLE changes (
        workspace INTEGER NOT NULL REFERENCES workspaces,
        revision INTEGER NOT NULL,
        record_table TEXT NOT NULL,
        record_key INTEGER NOT NULL,
        PRIMARY KEY (workspace, revision, record_table, record_key)
    ) WITHOUT ROWID;
INSERT INTO "changes" VALUES(1,1,'nodes',1);
INSERT INTO "changes" VALUES(1,1,'stamp',4443794409110946833);
INSERT INTO "changes" VALUES(1,2,'nodes',2);
INSERT INTO "changes" VALUES(1,2,'stamp',5766196466318513816);
INSERT INTO "changes" VALUES(1,3,'nodes',3);
INSERT INTO "changes" VALUES(1,3,'stamp',588614256706412368);
INSERT INTO "changes" VALUES(1,3,'synapses',1);
INSERT INTO "changes" VALUES(1,4,'nodes',4);
INSERT INTO "changes" VALUES(1,4,'stamp',9171690184882663249);
INSERT INTO "changes" VALUES(1,5,'stamp',96904904982063520);
INSERT INTO "changes" VALUES(1,5,'synapses',2);
INSERT INTO "changes" VALUES(1,6,'hyperedges',1);
INSERT INTO "changes" VALUES(1,6,'stamp',4797857153306760094);
INSERT INTO "changes" VALUES(1,7,'files',1);
INSERT INTO "changes" VALUES(1,7,'nodes',5);
INSERT INTO "changes" VALUES(1,7,'stamp',117833991092187014);
INSERT INTO "changes" VALUES(1,8,'nodes',5);
INSERT INTO "changes" VALUES(1,8,'nodes',6);
INSERT INTO "changes" VALUES(1,8,'stamp',730178784032299845);
INSERT INTO "changes" VALUES(1,8,'versions',1);
INSERT INTO "changes" VALUES(1,9,'nodes',7);
INSERT INTO "changes" VALUES(1,9,'stamp',2997953017111578306);
INSERT INTO "changes" VALUES(1,10,'nodes',7);
INSERT INTO "changes" VALUES(1,10,'stamp',3078061982976999670);
INSERT INTO "changes" VALUES(1,11,'nodes',8);
INSERT INTO "changes" VALUES(1,11,'stamp',4014646622417059871);
INSERT INTO "changes" VALUES(1,12,'nodes',8);
INSERT INTO "changes" VALUES(1,12,'stamp',5504982060822751886);
INSERT INTO "changes" VALUES(1,13,'nodes',9);
INSERT INTO "changes" VALUES(1,13,'stamp',5065569464612309245);
INSERT INTO "changes" VALUES(1,14,'screenings',1);
INSERT INTO "changes" VALUES(1,14,'stamp',2026547552299612996);
INSERT INTO "changes" VALUES(1,15,'entity_rules',1);
INSERT INTO "changes" VALUES(1,15,'stamp',2036383145249531339);
INSERT INTO "changes" VALUES(1,16,'preferences',1);
INSERT INTO "changes" VALUES(1,16,'stamp',1672374443476737824);
INSERT INTO "changes" VALUES(1,17,'attention',1);
INSERT INTO "changes" VALUES(1,17,'bonds',1);
INSERT INTO "changes" VALUES(1,17,'retentions',1);
INSERT INTO "changes" VALUES(1,17,'retentions',2);
INSERT INTO "changes" VALUES(1,17,'stamp',1673493625687649735);
INSERT INTO "changes" VALUES(1,17,'turns',1);
INSERT INTO "changes" VALUES(1,18,'retentions',1);
INSERT INTO "changes" VALUES(1,18,'stamp',2712739145913960509);
INSERT INTO "changes" VALUES(1,19,'messages',1);
INSERT INTO "changes" VALUES(1,19,'stamp',4510774909264736447);
INSERT INTO "changes" VALUES(1,20,'messages',1);
INSERT INTO "changes" VALUES(1,20,'messages',2);
INSERT INTO "changes" VALUES(1,20,'stamp',8522846136293549242);
INSERT INTO "changes" VALUES(1,21,'attention',1);
INSERT INTO "changes" VALUES(1,21,'bonds',2);
INSERT INTO "changes" VALUES(1,21,'bonds',3);
INSERT INTO "changes" VALUES(1,21,'retentions',3);
INSERT INTO "changes" VALUES(1,21,'stamp',990754904201719456);
INSERT INTO "changes" VALUES(1,21,'turns',2);
INSERT INTO "changes" VALUES(1,22,'attention',1);
INSERT INTO "changes" VALUES(1,22,'stamp',1560575185542982126);
INSERT INTO "changes" VALUES(2,1,'nodes',10);
INSERT INTO "changes" VALUES(2,1,'stamp',5313868318055389949);
INSERT INTO "changes" VALUES(2,2,'nodes',11);
INSERT INTO "changes" VALUES(2,2,'stamp',7062629051244202788);
INSERT INTO "changes" VALUES(2,3,'nodes',12);
INSERT INTO "changes" VALUES(2,3,'stamp',390106919783802816);
INSERT INTO "changes" VALUES(2,3,'synapses',3);
INSERT INTO "changes" VALUES(2,4,'nodes',13);
INSERT INTO "changes" VALUES(2,4,'stamp',5426067717433658244);
INSERT INTO "changes" VALUES(2,5,'stamp',7541043202753141594);
INSERT INTO "changes" VALUES(2,5,'synapses',4);
INSERT INTO "changes" VALUES(2,6,'hyperedges',2);
INSERT INTO "changes" VALUES(2,6,'stamp',1342029309236869596);
CREATE TABLE entity_rules (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        name TEXT NOT NULL,
        value TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "entity_rules" VALUES(1,1,'wb:rule:146f32901984ebbb','merge','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','the ferrywoman','Ilse Marrow');
CREATE TABLE files (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "files" VALUES(1,1,'/notes/bell.md','file','document',NULL,'{"chunk_size": 100}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00');
CREATE TABLE hyperedges (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        label TEXT NOT NULL,
        weight REAL NOT NULL,
        salience REAL NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "hyperedges" VALUES(1,1,'wb:group:94daf91bf9d2d59a','group','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','crossing',1.0,0.5);
INSERT INTO "hyperedges" VALUES(2,2,'wb:group:94daf91bf9d2d59a','group','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','crossing',1.0,0.5);
CREATE TABLE members (
        hyperedge INTEGER NOT NULL REFERENCES hyperedges ON DELETE CASCADE,
        node INTEGER NOT NULL REFERENCES nodes,
        PRIMARY KEY (hyperedge, node)
    ) WITHOUT ROWID;
INSERT INTO "members" VALUES(1,1);
INSERT INTO "members" VALUES(1,3);
INSERT INTO "members" VALUES(1,4);
INSERT INTO "members" VALUES(2,10);
INSERT INTO "members" VALUES(2,12);
INSERT INTO "members" VALUES(2,13);
CREATE TABLE messages (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        conversation TEXT NOT NULL,
        role TEXT NOT NULL,
        text TEXT NOT NULL,
        at TEXT NOT NULL,
        drew_on TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "messages" VALUES(1,1,'wb:message:044fb304cf93aab3','message','user',NULL,'{"subject": []}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','quay','user','When does the ferry leave?','2026-06-01T00:00:00+00:00','["noon", "ferry", "ropes", "dawn"]');
INSERT INTO "messages" VALUES(2,1,'wb:message:044fb304cf93aab3:reply','message','model',NULL,'{"status": "answered", "reason": null, "model": "<lambda>", "blocked_at": null, "sentences": [{"span": [0, 12], "status": "supported", "reason": null, "citations": [{"number": 1, "id": "noon", "title": null, "source": "timetable", "quote": "The ferry leaves at noon.", "supported": true}]}]}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','quay','assistant','At noon [1].','2026-06-01T00:00:00+00:00','["noon", "ferry", "ropes", "dawn"]');
CREATE TABLE nodes (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        text TEXT NOT NULL,
        title TEXT,
        source TEXT,
        document TEXT,
        span TEXT,
        links TEXT NOT NULL,
        names TEXT NOT NULL,
        speaker TEXT,
        thread TEXT,
        at TEXT,
        memory_type TEXT,
        importance REAL,
        salt BLOB NOT NULL DEFAULT (randomblob(16)),
        UNIQUE (workspace, id)
    );
INSERT INTO "nodes" VALUES(1,1,'ferry','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Ilse Marrow keeps the ferry at Tarn Quay.','Ferry',NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'4E0FC141918052BD14A2617B18161F73');
INSERT INTO "nodes" VALUES(2,1,'dawn','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at dawn.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,'factual',0.8,X'B4714F19424110525251A4444740F30D');
INSERT INTO "nodes" VALUES(3,1,'noon','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at noon.',NULL,'timetable',NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'B93CD7C317BFBC85E95060E6C6E2F8E3');
INSERT INTO "nodes" VALUES(4,1,'ropes','passage','user',NULL,'{"n": 2}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Zoë mends the ropes.',NULL,NULL,NULL,NULL,'[]','[]','Ilse','quay',NULL,NULL,NULL,X'90C849597B86FC2510452B371204AAF1');
INSERT INTO "nodes" VALUES(6,1,'wb:passage:07c010e923a0365e','passage','document','/notes/bell.md','{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The bell rings three times.','bell','/notes/bell.md:1','/notes/bell.md','[0, 27]','[]','[]',NULL,NULL,NULL,NULL,NULL,X'76EF15A69AB97A8C4109E12DF48DD7F3');
INSERT INTO "nodes" VALUES(8,1,'tide','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The tide table hangs by the door.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'98565BB3492403F02DE8886CD1F8EC03');
INSERT INTO "nodes" VALUES(9,1,'rumour','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The quay is closed for good.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'FD74E86BA6F9AFB4AF80B545B6F92B81');
INSERT INTO "nodes" VALUES(10,2,'ferry','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Ilse Marrow keeps the ferry at Tarn Quay.','Ferry',NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'3DF0373275BDCB1B8B3E946A44BA2BCF');
INSERT INTO "nodes" VALUES(11,2,'dawn','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at dawn.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,'factual',0.8,X'FA999A7833F0298F93924C9B4A4BE765');
INSERT INTO "nodes" VALUES(12,2,'noon','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at noon.',NULL,'timetable',NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'72FD4DFB3DD55760D059121D16B0550D');
INSERT INTO "nodes" VALUES(13,2,'ropes','passage','user',NULL,'{"n": 2}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Zoë mends the ropes.',NULL,NULL,NULL,NULL,'[]','[]','Ilse','quay',NULL,NULL,NULL,X'20CED1836D4580E184265B0C3383EA14');
CREATE TABLE pending_erasures (key INTEGER PRIMARY KEY AUTOINCREMENT);
INSERT INTO "pending_erasures" VALUES(2);
CREATE TABLE preferences (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "preferences" VALUES(1,1,'trust','preference','user',NULL,'{"timetable": 0.5}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00');
CREATE TABLE retentions (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        as_of TEXT NOT NULL,
        since TEXT NOT NULL,
        refreshed TEXT NOT NULL,
        slept TEXT,
        working REAL NOT NULL,
        core REAL NOT NULL,
        pending REAL NOT NULL,
        peak REAL NOT NULL,
        layer TEXT NOT NULL,
        pinned INTEGER NOT NULL,
        uses TEXT NOT NULL,
        older_uses INTEGER NOT NULL,
        spacing REAL NOT NULL,
        reward REAL NOT NULL,
        leads INTEGER NOT NULL,
        position TEXT,
        UNIQUE (workspace, id)
    );
INSERT INTO "retentions" VALUES(1,1,'ferry','retention','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',NULL,1.0,0.0,0.0,0.0,'working',1,'2026-06-01T00:00:00+00:00 2026-06-01T00:00:00+00:00',0,1.0,0.0,1,'[0.18324752046886703, 0.6885657508252768, 0.39698167186394717]');
INSERT INTO "retentions" VALUES(2,1,'ropes','retention','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',NULL,1.0,0.0,0.0,0.0,'working',0,'2026-06-01T00:00:00+00:00 2026-06-01T00:00:00+00:00',0,1.0,0.0,1,'[-0.3579369150741959, 0.7305900922620997, 0.058448068223715635]');
INSERT INTO "retentions" VALUES(3,1,'noon','retention','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',NULL,1.0,0.0,0.0,0.0,'working',0,'2026-06-01T00:00:00+00:00 2026-06-01T00:00:00+00:00',0,1.0,0.0,1,NULL);
CREATE TABLE retired_vectors (content_hash BLOB PRIMARY KEY) WITHOUT ROWID;
INSERT INTO "retired_vectors" VALUES(X'6F776E3A8EC0BBD2A5FF6647BAD9846A646B4638');
CREATE TABLE screenings (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        state TEXT NOT NULL,
        rules TEXT NOT NULL,
        digest TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "screenings" VALUES(1,1,'rumour','screening','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','quarantined','[]','5b0805199abc0e803dc64cf8b6e3b60a');
CREATE TABLE synapses (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        source INTEGER NOT NULL REFERENCES nodes,
        target INTEGER NOT NULL REFERENCES nodes,
        weight REAL NOT NULL,
        learned_weight REAL NOT NULL,
        directed INTEGER NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "synapses" VALUES(1,1,'wb:synapse:cf0ac6aaf3a9d36f','supersedes','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',3,2,1.0,0.0,1);
INSERT INTO "synapses" VALUES(2,1,'wb:synapse:b2b30ce4f5f1ed7c','needs','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',1,4,0.5,0.0,1);
INSERT INTO "synapses" VALUES(3,2,'wb:synapse:cf0ac6aaf3a9d36f','supersedes','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',12,11,1.0,0.0,1);
INSERT INTO "synapses" VALUES(4,2,'wb:synapse:b2b30ce4f5f1ed7c','needs','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',10,13,0.5,0.0,1);
CREATE TABLE tasks (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace INTEGER NOT NULL REFERENCES workspaces,
        id TEXT NOT NULL UNIQUE,
        user TEXT NOT NULL,
        status TEXT NOT NULL,
        body TEXT NOT NULL
    );
INSERT INTO "tasks" VALUES(1,1,'3efcfd8171ae2122','ilse','waiting','{"id": "3efcfd8171ae2122", "user": "ilse", "place": "d98872bbb4eaffe3436f5e6c00a5a6e664738211a4e5bd8d6ba291096426c736", "goal": "Plan the repairs", "steps": [{"tool": "create_project", "arguments": {"name": "Repairs", "description": "", "members": []}, "reason": "", "rule": "gate", "impact": "Creates the project ''Repairs''.", "diff": "", "status": "waiting", "output": null, "error": null}], "seconds_left": 300.0, "due": 1780272330.0, "model": null, "evidence": ["noon", "ferry", "ropes"], "drew_on": ["noon", "ferry", "ropes"], "notes": ["wb:note:5d737dd691fe4461", "wb:note:8bcb0ca3e01fc885"], "position": 0, "basis": "6e2222cdb3aea7c50d80b46cff40dbc8ddafae2e6065332fc93337cf34e8760c", "status": "waiting", "reason": null, "is_erased": false}');
CREATE TABLE tickets (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace INTEGER NOT NULL REFERENCES workspaces,
        id TEXT NOT NULL UNIQUE,
        task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
        state TEXT NOT NULL,
        expires TEXT NOT NULL,
        seal TEXT NOT NULL
    );
INSERT INTO "tickets" VALUES(1,1,'d78c0099c5f7f7faa37b1125c185a11d','3efcfd8171ae2122','pending','2026-06-01T00:15:00+00:00','01b401c8489447ebdfb1f18f38a7aae746984be1919a5758760c5742c1b23a59');
CREATE TABLE turns (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        number INTEGER NOT NULL,
        at TEXT NOT NULL,
        used TEXT NOT NULL,
        events TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "turns" VALUES(1,1,'1','turn','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',1,'2026-06-01T00:00:00+00:00','["ferry", "ropes"]','["ferry", "ropes"]');
INSERT INTO "turns" VALUES(2,1,'2','turn','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',2,'2026-06-01T00:00:00+00:00','["noon"]','["noon"]');
CREATE TABLE vectors (
        node INTEGER PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
        content_hash BLOB NOT NULL,
        vectors BLOB NOT NULL
    );
INSERT INTO "vectors" VALUES(8,X'6F776E3AFB8EDE4563869B9B230FAD36BE8D877E',X'02000000000000000000803F');
INSERT INTO "vectors" VALUES(10,X'FF56FB0EDFC919228569532EE2A070F4',X'0500000048590B3FEB05513F0000000048590B3E48590B3E');
INSERT INTO "vectors" VALUES(11,X'59CA9689AF397C86C98FBD6288A658BB',X'050000009A99193FCDCC4C3F000000000000000000000000');
INSERT INTO "vectors" VALUES(12,X'2BD2BDC6E3CBECC33863698797412AE5',X'05000000EB05D13EEB05513F00000000EB05D13E00000000');
INSERT INTO "vectors" VALUES(13,X'5D584FA4333FC2BBC77C21F5F5FF2E33',X'05000000000000002EF9643F000000002EF9E43E00000000');
CREATE TABLE versions (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        node TEXT NOT NULL,
        successor TEXT,
        source TEXT,
        ruled TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "versions" VALUES(1,1,'wb:version:7235f58b7a369d7c','edited','document','/notes/bell.md','{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','wb:passage:fe78112ea94a17a0','wb:passage:07c010e923a0365e','/notes/bell.md:1','[]');
CREATE TABLE workspaces (
        key INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        revision INTEGER NOT NULL DEFAULT 0,
        audit_head TEXT NOT NULL DEFAULT '',
        embedder TEXT,
        embedder_is_custom INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "workspaces" VALUES(1,'words',22,'1f3f7f259582d414ebee2291b5d391bcf628c4f4cd180cdce832321ba1e45953',NULL,0);
INSERT INTO "workspaces" VALUES(2,'vectors',6,'7a9ff138e59921a98d4834ab659d301502693e9d7be1cdec9077cfe9eb0f4856','vowels',1);
CREATE INDEX nodes_by_document ON nodes (workspace, document) WHERE document IS NOT NULL;
CREATE INDEX vectors_by_content ON vectors (content_hash);
CREATE INDEX synapses_by_source ON synapses (source, target);
CREATE INDEX synapses_by_target ON synapses (target);
CREATE INDEX members_by_node ON members (node);
CREATE INDEX nodes_by_file ON nodes (workspace, file) WHERE file IS NOT NULL;
CREATE INDEX synapses_by_file ON synapses (workspace, file) WHERE file IS NOT NULL;
CREATE INDEX hyperedges_by_file ON hyperedges (workspace, file) WHERE file IS NOT NULL;
CREATE INDEX bonds_by_source ON bonds (source);
CREATE INDEX bonds_by_target ON bonds (target);
CREATE INDEX messages_by_conversation ON messages (workspace, conversation, key);
CREATE INDEX audit_in_order ON audit (workspace, key);
CREATE INDEX tickets_by_task ON tickets (task);
CREATE UNIQUE INDEX one_ticket_at_a_time ON tickets (task) WHERE state = 'pending';
CREATE INDEX versions_by_node ON versions (workspace, node);
CREATE INDEX versions_by_successor ON versions (workspace, successor);
CREATE INDEX versions_by_file ON versions (workspace, file) WHERE file IS NOT NULL;
CREATE TRIGGER audit_is_kept BEFORE DELETE ON audit
        BEGIN SELECT RAISE(ABORT, 'The audit log is append-only'); END;
CREATE TRIGGER audit_is_fixed BEFORE UPDATE ON audit
        BEGIN SELECT RAISE(ABORT, 'The audit log is append-only'); END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('nodes',13);
INSERT INTO "sqlite_sequence" VALUES('audit',31);
INSERT INTO "sqlite_sequence" VALUES('synapses',4);
INSERT INTO "sqlite_sequence" VALUES('hyperedges',2);
INSERT INTO "sqlite_sequence" VALUES('files',1);
INSERT INTO "sqlite_sequence" VALUES('versions',1);
INSERT INTO "sqlite_sequence" VALUES('pending_erasures',2);
INSERT INTO "sqlite_sequence" VALUES('screenings',1);
INSERT INTO "sqlite_sequence" VALUES('entity_rules',1);
INSERT INTO "sqlite_sequence" VALUES('preferences',1);
INSERT INTO "sqlite_sequence" VALUES('turns',2);
INSERT INTO "sqlite_sequence" VALUES('retentions',3);
INSERT INTO "sqlite_sequence" VALUES('bonds',3);
INSERT INTO "sqlite_sequence" VALUES('attention',1);
INSERT INTO "sqlite_sequence" VALUES('messages',2);
INSERT INTO "sqlite_sequence" VALUES('tasks',2);
INSERT INTO "sqlite_sequence" VALUES('tickets',1);
COMMIT;
