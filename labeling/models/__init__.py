from labeling.models.corpus import *  # noqa: F403
from labeling.models.intake import *  # noqa: F403
from labeling.models.projects import *  # noqa: F403
from labeling.models.scoring import *  # noqa: F403
